"""Read the files of Word, PowerPoint and WPS, in their XML and their binary formats."""
