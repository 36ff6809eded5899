"""Documents kept from year to year: a catalogue that is permanent, and key files made from it."""
