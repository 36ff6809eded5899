"""Who wrote what, from paths alone."""

import pytest
from handins import zipped
from samples import by_id, filler

import leitong


def students(names, **options):
    result = leitong.check({name: filler(n, 2) for n, name in enumerate(names)}, **options)
    return {one.author: sorted(one.documents) for one in result.submissions}


def joined(names, **options):
    return sorted(files for files in students(names, **options).values() if len(files) > 1)


@pytest.mark.parametrize(
    ("together", "apart"),
    [
        (["2019001234_初稿.docx", "定稿/论文2019001234.pdf"], ["2019001235_初稿.docx"]),
        (["S190012/开题报告.doc", "S190012/论文.doc"], ["S190013/论文.doc"]),
        (["a/论文.docx", "a/论文.pdf"], ["b/论文.docx", "a/论文2.docx"]),
        (["20190101_王某_初稿.doc", "20190101王某终稿.doc"], []),
        (["1903021_2019001_a.doc", "1903021_2019001_b.doc"], ["1903021_2019002_a.doc"]),
        (["2019001_draft.docx", "2019001_final_thesis.pdf"], []),
        (["2019001_survey.docx", "2019001_notes.md", "2019001_lab2.pdf"], ["2019002_survey.docx"]),
        (["X209900001/raft.txt", "X209900001/对象存储.txt", "X209900001/1.txt"], ["X209900002/a"]),
        (["王某/论文.docx", "王某/附录/问卷.docx"], ["李某/论文.docx"]),
        (["王某.zip/方案.docx", "王某.zip/报告.docx"], ["李某.zip/方案.docx"]),
        (["实验一王某.doc", "王某的作业.doc"], ["实验一李某.doc"]),
        (["week1/王某/a.md", "week2/王某/a.md"], ["week1/李某/a.md"]),
        (["2019001_王某.doc", "王某_附件.doc"], ["2019002_李某.doc"]),
        (["octo/lab1.pdf", "octo/README.md"], ["puss/lab1.pdf"]),
        (["1903021_01_初稿.doc", "1903021_01_终稿.doc"], ["1903021_02_初稿.doc"]),
        (["lihua_draft.doc", "lihua_final.doc"], ["wangmou_draft.doc"]),
        (["lihua/雨水_初稿.doc", "lihua/雨水_终稿.doc"], ["octo/管网_初稿.doc"]),
        (["octo/雨水_初稿.doc", "octo/雨水_终稿.doc"], ["puss/管网_初稿.doc"]),
        (["2099001_王某_张量_初稿", "2099001_王某_高斯_终稿"], []),
        (
            ["octo_123452_1822372_essay", "octo_late_123452_1822399_x"],
            ["puss_123453_1822373_essay"],
        ),
        (["Oc To_102_assignsubmission_file/a", "Oc To_102_assignsubmission_onlinetext/b"], ["c"]),
        ([], ["王某/雨水.doc", "王某/管网.doc", "李某/乡村.doc"]),
        ([], [f"2099010109王某.zip/{n:02}.txt" for n in range(30)] + ["c"]),
        ([], [f"19030{c}1/0{n}.txt" for c in range(4, 10) for n in (1, 2)]),
        ([], [f"19030{c}1_{name}" for c in range(4, 10) for name in ("lihua", "wangmou")]),
        ([], ["209901011_Oc To.txt", "209901011_Pu Ss.txt", "209901012_1", "209901012_2"]),
        ([], ["1903021_A.txt", "1903021_B.txt"]),
        (
            [],
            [*(f"209900100{n}_王某/报告.txt" for n in range(6)), "迟交/白雪.txt", "迟交/octo.txt"],
        ),
        ([], ["一班_王某", "二班_王某", *(f"{name}某" for name in "李赵钱孙周吴")]),
        ([], ["20230512_a.docx", "20230512_b.docx", "c.docx"]),
        ([], ["20230512/report.docx", "20230512/essay.docx", "20230513/report.docx"]),
        ([], ["1903021_王某.docx", "1903021_李某.docx", "c.docx"]),
        ([], ["1903021_王某/a.docx", "1903021_李某/a.docx"]),
        ([], [f"1903021/{n}.docx" for n in range(12)] + ["c.docx"]),
        ([], [f"{number}/0{n}.docx" for number in (2019030201, 2019030202) for n in (1, 2)]),
        ([], ["报告_1903021_1.doc", "报告_1903021_2.doc", "报告_1903022_1.doc"]),
        ([], ["计科2019001王某课程论文.docx", "计科2019001李某课程论文.docx"]),
        ([], ["2019001_wangmou.docx", "2019001_limou.docx"]),
        ([], ["2019030201_wangmou.docx", "2019030201_limou.docx"]),
        ([], ["20232024学年_a", "20232024学年_b", "202306151030a.doc", "202306151030b.doc"]),
        ([], ["1903021/a.docx", "1903021/b.docx"]),
        ([], ["一班/王某.docx", "二班/王某.docx", "一班/论文.docx"]),
        ([], ["赵某/王某.docx", "赵某/李某.docx", "钱某/周某.docx"]),
        ([], ["赵老师/水文.docx", "赵老师/排水.docx", "钱老师/水文.docx"]),
        ([], ["鲁迅_呐喊.docx", "鲁迅_故乡.docx", "方案_1.docx", "方案_2.docx"]),
        ([], [f"{topic}/paper{n}.txt" for topic in "uvwxyz" for n in (1, 2)]),
    ],
)
def test_authors_by_default(together, apart):
    assert joined(together + apart) == ([sorted(together)] if together else [])


@pytest.mark.parametrize("folder_name", ["209900{}", "{}号", "user-{}", "X20990000{}.zip"])
def test_where_most_folders_are_students_an_odd_one_is_too(folder_name):
    names = [f"{folder_name.format(n)}/{f}" for n in range(7) for f in ("lab.pdf", "readme.md")]
    odd = [f"{folder_name.format(8)}/{f}" for f in ("参考_赵某.pdf", "raft.pdf", "paxos.pdf")]
    late = ["补交/2099101_王某.pdf", "补交/2099102_李某.pdf"]
    late += ["extra/王某操作系统.pdf", "extra/李某操作系统.pdf"] * folder_name.startswith(
        ("2", "X")
    )
    sizes = sorted(map(len, students(names + odd + late).values()))
    assert sizes == [*[1] * len(late), *[2] * 7, 3]


@pytest.mark.parametrize("name", ["202301{:02}_{}.doc", "{:02}_{}.doc", "{1}/user{0}.doc"])
def test_where_all_come_as_drafts_a_seat_or_a_date_is_a_student(name):
    names = [name.format(n, draft) for n in range(10, 17) for draft in ("初稿", "终稿")]
    assert list(map(len, students(names).values())) == [2] * 7


def test_the_same_names_in_several_folders_are_one_class():
    names = [f"{task}/{name}.doc" for task in ("排序", "查找") for name in ("王某", "李某", "赵某")]
    assert students(names).keys() == {"王某", "李某", "赵某"}


def test_a_number_gets_its_name_and_namesakes_their_class():
    names = [
        "X209900001/X209900001_王某.doc",
        "2099002_Li_Mou.doc",
        "一班/赵某.doc",
        "二班/赵某.doc",
    ]
    result = leitong.check({name: filler(n, 2) for n, name in enumerate(names)})
    assert {(one.author, one.name) for one in result.submissions} == {
        *(("X209900001", "王某"), ("2099002", "Li_Mou"), ("一班/赵某", ""), ("二班/赵某", ""))
    }


def test_authors_by_folder_or_pattern():
    names = ["all/甲/a.txt", "all/甲/x/b.txt", "all/乙/a.txt", "all/丙.txt"]
    assert joined(names, authors="folder") == joined(names, authors="/(.)/") == [names[:2]]
    result = leitong.check(dict.fromkeys(names, "文字"), authors="/(.)/")
    assert result.authors.unmatched == (names[3],)
    with pytest.raises(leitong.LeitongError, match="every file would be one author's"):
        joined(names, authors="all")
    with pytest.raises(leitong.SettingsError, match="not '\\('"):
        joined(names, authors="(")


@pytest.mark.parametrize("name", ["作业-1052366.zip", "X209900001.zip", "王某.zip"])
def test_neither_the_zips_name_nor_the_sources_change_the_authors(folder, library, name):
    files = {"甲.txt": filler(1), "乙.txt": filler(1), "丙.txt": filler(2)}
    archive = folder({name: zipped(files)}) / name
    for against in (None, library, folder({"x.txt": filler(3)}, "old")):
        result = leitong.check(archive, against=against)
        assert [one.closeness for one in result.submissions] == [1, 1, 0]


@pytest.mark.parametrize(
    ("mine", "source", "is_own"),
    [
        ("2099001_终稿.txt", "2099001_初稿.txt", True),
        ("2099001_终稿.txt", "2099001/初稿.txt", True),
        ("王某_终稿.txt", "王某_初稿.txt", True),
        ("1903021_王某.txt", "1903021_李某.txt", False),
        ("报告_1903021_01.txt", "报告_1903021_02.txt", False),
        ("23_王某.txt", "03_王某.txt", False),
        ("209901011_Oc To.txt", "209901011_Pu Ss.txt", False),
        ("论文.txt", "论文.txt", False),
    ],
)
def test_whose_a_source_is(folder, tmp_path, mine, source, is_own):
    new, old = folder({mine: filler(1) + "完"}), folder({source: filler(1)}, "old")
    leitong.Library(tmp_path / "library").add(old)
    for against in (old, tmp_path / "library"):
        result = leitong.check(new, against=against)
        assert result.documents[0].sources[0].own == is_own
        assert (result.submissions[0].ratio == 0) == is_own


def test_one_file_against_its_class_is_not_a_copy_of_its_authors_others(folder):
    files = {"2099001/lab.txt": filler(1), "2099001/draft.txt": filler(1), "2099002/a": filler(2)}
    root = folder(files)
    assert by_id(leitong.check(root / "2099001/lab.txt", against=root))["lab.txt"].sources[0].own
