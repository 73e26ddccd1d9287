"""Each expected order is also that of ICU, as `Intl.Collator(language, {numeric: true})` in Node.js gives it."""

import pytest

from beadbox.core.collation import compute_sort_key

CROATIAN = "9,10,Ana Z,Ana-Mar,Anaa,Cvitan,Čavić,Ćosić,de Vries,Dean,Dyk,Dzeko,Džaja,Đurić,Lukić,Ljubić,Muller,Müller,"
CROATIAN += "Munk,Nuić,Njegoš,Sušić,Šarić,Zorić,Žic,Ђурић"
ORDERS = {
    "en": "Čavić,Ćosić,Cvitan,Đurić,Dyk,Džaja,Dzeko,Ljubić,Lukić,Njegoš,Nuić,O Neil,O’Neil,Oak,Šarić,Sušić,Žic,Zorić",
    "hr": CROATIAN,
    "sr-Latn": CROATIAN,
    "sr-Cyrl": "Дукић,Ђурић,Живко,Илић,Јовић,Костић,Лукић,Љубић,Тошић,Ћосић,Урош,Чолић,Џаја,Шарић,Čavić,Cvitan",
}


@pytest.mark.parametrize("language", ORDERS)
def test_names_sort_by_the_languages_alphabet(language):
    names = ORDERS[language].split(",")
    assert sorted({*names}, key=lambda name: compute_sort_key(name, language)) == names
