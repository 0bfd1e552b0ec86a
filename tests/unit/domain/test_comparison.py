import pytest

from tests.unit.domain.people import compare, identity


def first_names(a, b, gender="K"):
    return compare(identity(a, gender=gender), identity(b, gender=gender)).first_name


@pytest.mark.parametrize(
    ("a", "b", "gender"),
    [
        ("Małgorzata", "Gosia", "K"),
        ("Gosia", "Małgosia", "K"),
        ("Bartek", "Bartłomiej", "M"),
        ("Kornel", "Kornelek", "M"),
        ("Tekla", "Teklunia", "K"),
        ("Wiktoria", "Victoria", "K"),
        ("Олександр", "Olexandr", "M"),
        ("Юлія", "Iuliia", "K"),
        ("Jürgen", "Juergen", "M"),
        ("William", "Bill", "M"),
        ("Anna", "Anna Maria", "K"),
        ("Anna M.", "Anna Maria", "K"),
        ("ANNAMARIA", "Anna", "K"),
        ("ANNAMRS", "Anna", "K"),
        ("P. Marcin", "Marcin", "M"),
    ],
)
def test_forms_of_one_first_name_are_the_same(a, b, gender):
    assert first_names(a, b, gender).level == "same"


@pytest.mark.parametrize("slip", ["Katrzyna", "Katazryna", "Katsrzyna"])
def test_a_slip_of_the_hand_is_near(slip):
    found = first_names("Katarzyna", slip)
    assert (found.level, found.doubtful) == ("near", False)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Zofia", "Sofia"),
        ("Maria", "Marika"),
        ("Natalia", "Natasza"),
        ("Anna", "A."),
        ("Anna Maria", "Maria Anna"),
        ("Zulema", "Zuloma"),
    ],
)
def test_what_twins_could_be_called_is_near_but_doubtful(a, b):
    found = first_names(a, b)
    assert (found.level, found.doubtful) == ("near", True)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Maria", "Marta"),
        ("Kasia", "Basia"),
        ("Anna", "Hanna"),
        ("Lena", "Helena"),
        ("Lena", "Magdalena"),
        ("Nina", "Antonina"),
        ("Ola", "Wioletta"),
        ("Maria José", "Maria Luisa"),
        ("Anna Maria", "Maria Zofia"),
        ("Олена", "Ірина"),
    ],
)
def test_sisters_have_different_first_names(a, b):
    assert first_names(a, b).level == "different"


@pytest.mark.parametrize(
    ("a", "b", "level"),
    [
        ("Kowalski", "Kowalska", "same"),
        ("Konieczny", "Konieczna", "same"),
        ("Ivanov", "Ivanova", "same"),
        ("Nowicka-Jeż", "Jeż Nowicka", "same"),
        ("O'Brien", "O Brien", "same"),
        ("Kowalski", "Kovalsky", "near"),
        ("Dąbrowski", "Dombrovsky", "near"),
        ("Szewczenko", "Шевченко", "near"),
        ("Gonczaruk", "Honcharuk", "near"),
        ("Chrząszcz", "Hżonszcz", "near"),
        ("Müller-Schäfer", "Mueller-Schaefer", "near"),
        ("Szulc", "Schultz", "near"),
        ("Kowalska", "Kowalsak", "near"),
        ("Nowicka-Jeż", "Nowicka", "near"),
        ("Kowalski", "Kowalczyk", "different"),
        ("Pawlak", "Pawlik", "different"),
        ("Lis", "Lin", "different"),
        ("van Dijk", "van Basten", "different"),
        ("Nowak-Jeż", "Nowak-Kania", "different"),
    ],
)
def test_surnames(a, b, level):
    assert compare(identity(last=a), identity(last=b)).last_name.level == level


@pytest.mark.parametrize(
    ("born", "how"),
    [
        ("1989-12-03", "day and month swapped"),
        ("1989-03-17", "one digit wrong"),
        ("1989-03-21", "two digits swapped"),
        ("1998-03-12", "two digits swapped"),
        ("1990-03-12", "one part off by one"),
        ("1991-03-12", "the same day and month"),
        ("1989-01-01", "1 January of the same year"),
        ("1959-03-12", "a generation apart"),
        ("1989-03-01", "the first day of the same month"),
        ("1985-03-11", "a spreadsheet's other date system"),
        ("1989-04-13", "somewhat alike"),
        ("1992-04-13", "unlike"),
    ],
)
def test_birth_dates(born, how):
    assert compare(identity(born="1989-03-12"), identity(born=born)).birth_date.how == how


def test_swapped_names_are_compared_crosswise():
    found = compare(identity("Katarzyna", "Lubańska"), identity("Lubański", "Kasia"))
    assert (found.swapped, found.first_name.level, found.last_name.level) == (True, "same", "same")
