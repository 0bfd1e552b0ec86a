Feature: Damage that hits a whole order, or comes from software
  Rows with the same letter under "who" are one person, and "?" may go to anyone.
  Each scenario runs with the orders arriving together, and one by one in several sequences.

  Scenario: A child is given the orderer's birth date
    When these people book:
      | who | order | person | ordered_at | role      | first_name | last_name | gender | birth_date | phone     |
      | A   | 1     | P1     | 2020-09-10 | orderer   | Beata      | Sarnecka  | K      | 1979-04-11 | 601731204 |
      | B   | 1     | P2     | 2020-09-10 | passenger | Igor       | Sarnecki  | M      | 2011-09-23 |           |
      | A   | 2     | P1     | 2021-09-10 | orderer   | Beata      | Sarnecka  | K      | 1979-04-11 | 601731204 |
      | B   | 2     | P2     | 2021-09-10 | passenger | Igor       | Sarnecki  | M      | 1979-04-11 |           |
    Then each person is one customer of their own
    And B is flagged

  Scenario: The date picker is left at the booking's year
    When these people book:
      | who | order | person | ordered_at | role      | first_name | last_name | gender | birth_date | phone     |
      | A   | 1     | P1     | 2020-09-10 | orderer   | Halina     | Turowicz  | K      | 1970-11-02 | 602418377 |
      | B   | 1     | P2     | 2020-09-10 | passenger | Roman      | Turowicz  | M      | 1968-03-14 |           |
      | A   | 2     | P1     | 2021-09-10 | orderer   | Halina     | Turowicz  | K      | 1970-11-02 | 602418377 |
      | B   | 2     | P2     | 2021-09-10 | passenger | Roman      | Turowicz  | M      | 2021-03-14 |           |
    Then each person is one customer of their own
    And B is flagged

  Scenario: A day early, across the end of a month
    When these people book:
      | who | order | person | ordered_at | role    | first_name | last_name | gender | birth_date | phone     |
      | A   | 1     | P1     | 2020-09-10 | orderer | Ewa        | Gajownik  | K      | 1986-07-01 | 603927415 |
      | A   | 2     | P1     | 2021-09-10 | orderer | Ewa        | Gajownik  | K      | 1986-06-30 | 603927415 |
    Then each person is one customer of their own

  Scenario: A whole family is a day early
    When these people book:
      | who | order | person | ordered_at | role      | first_name | last_name | gender | birth_date |
      | A   | 1     | P1     | 2020-09-10 | orderer   | Piotr      | Nowak     | M      | 1974-05-19 |
      | B   | 1     | P2     | 2020-09-10 | passenger | Anna       | Nowak     | K      | 1977-10-08 |
      | C   | 1     | P3     | 2020-09-10 | passenger | Julia      | Nowak     | K      | 2008-02-26 |
      | A   | 2     | P1     | 2021-09-10 | orderer   | Piotr      | Nowak     | M      | 1974-05-18 |
      | B   | 2     | P2     | 2021-09-10 | passenger | Anna       | Nowak     | K      | 1977-10-07 |
      | C   | 2     | P3     | 2021-09-10 | passenger | Julia      | Nowak     | K      | 2008-02-25 |
    Then each person is one customer of their own

  Scenario: A father and a son with one name each travel with the mother
    When these people book:
      | who | order | person | ordered_at | role      | first_name | last_name | gender | birth_date | phone     |
      | A   | 1     | P1     | 2020-09-10 | orderer   | Irena      | Mokrosz   | K      | 1969-12-05 | 604552981 |
      | B   | 1     | P2     | 2020-09-10 | passenger | Adam       | Mokrosz   | M      | 1966-08-17 |           |
      | A   | 2     | P1     | 2021-09-10 | orderer   | Irena      | Mokrosz   | K      | 1969-12-05 | 604552981 |
      | C   | 2     | P2     | 2021-09-10 | passenger | Adam       | Mokrosz   | M      | 1996-02-09 |           |
    Then each person is one customer of their own

  Scenario: A son has his father's name and, by mistake, his birth date
    When these people book:
      | who | order | person | ordered_at | role      | first_name | last_name | gender | birth_date | phone     |
      | A   | 1     | P1     | 2020-09-10 | orderer   | Leon       | Cichocki  | M      | 1972-01-28 | 605118643 |
      | A   | 1     | P2     | 2020-09-10 | passenger | Leon       | Cichocki  | M      | 1972-01-28 |           |
      | B   | 1     | P3     | 2020-09-10 | passenger | Leon       | Cichocki  | M      | 2004-06-13 |           |
      | A   | 2     | P1     | 2021-09-10 | orderer   | Leon       | Cichocki  | M      | 1972-01-28 | 605118643 |
      | ?   | 2     | P2     | 2021-09-10 | passenger | Leon       | Cichocki  | M      | 1972-01-28 |           |
    Then each person is one customer of their own

  Scenario: Twins travel with their mother one at a time
    When these people book:
      | who | order | person | ordered_at | role      | first_name | last_name | gender | birth_date | phone     |
      | A   | 1     | P1     | 2020-09-10 | orderer   | Renata     | Oleksiak  | K      | 1983-03-30 | 606274059 |
      | B   | 1     | P2     | 2020-09-10 | passenger | Maria      | Oleksiak  | K      | 2014-07-21 |           |
      | A   | 2     | P1     | 2021-09-10 | orderer   | Renata     | Oleksiak  | K      | 1983-03-30 | 606274059 |
      | C   | 2     | P2     | 2021-09-10 | passenger | Marta      | Oleksiak  | K      | 2014-07-21 |           |
    Then each person is one customer of their own

  Scenario: A title is glued in front
    When these people book:
      | who | order | person | ordered_at | role    | first_name | last_name | gender | birth_date | phone     |
      | A   | 1     | P1     | 2020-09-10 | orderer | Marek      | Dobrzycki | M      | 1981-09-06 | 607391826 |
      | A   | 2     | P1     | 2021-09-10 | orderer | MRMAREK    | DOBRZYCKI | M      | 1981-09-06 | 607391826 |
    Then each person is one customer of their own

  Scenario: A second name and a title are glued on
    When these people book:
      | who | order | person | ordered_at | role    | first_name | last_name | gender | birth_date | phone     |
      | A   | 1     | P1     | 2020-09-10 | orderer | Jan Paweł  | Sobolak   | M      | 1971-05-14 | 608645132 |
      | A   | 2     | P1     | 2021-09-10 | orderer | JANPAWELMR | SOBOLAK   | M      | 1971-05-14 | 608645132 |
    Then each person is one customer of their own

  Scenario: A double surname is glued and cut
    When these people book:
      | who | order | person | ordered_at | role      | first_name | last_name            | gender | birth_date |
      | A   | 1     | P1     | 2020-09-10 | passenger | Anna       | Wierzbińska-Gajewicz | K      | 1986-08-19 |
      | A   | 2     | P1     | 2021-09-10 | passenger | ANNA       | WIERZBINSKAGAJE      | K      | 1986-08-19 |
    Then each person is one customer of their own

  Scenario: Czech and Lithuanian feminine forms
    When these people book:
      | who | order | person | ordered_at | role      | first_name | last_name    | gender | birth_date |
      | A   | 1     | P1     | 2020-09-10 | passenger | Petra      | Dvořáková    | K      | 1984-02-12 |
      | B   | 1     | P2     | 2020-09-10 | passenger | Rūta       | Kazlauskienė | K      | 1973-06-24 |
      | A   | 2     | P1     | 2021-09-10 | passenger | Petra      | Dvořák       | K      | 1984-02-12 |
      | B   | 3     | P1     | 2022-09-10 | passenger | Ruta       | Kazlauskas   | K      | 1973-06-24 |
    Then each person is one customer of their own

  Scenario: One mailbox with a tag supports a new surname
    When these people book:
      | who | order | person | ordered_at | role    | first_name | last_name | gender | birth_date | email                        |
      | A   | 1     | P1     | 2020-09-10 | orderer | Olga       | Rudnicka  | K      | 1990-07-22 | olga.r90@example.com         |
      | A   | 2     | P1     | 2021-09-10 | orderer | Olga       | Pietrzyk  | K      | 1990-07-22 | olga.r90+wakacje@example.com |
    Then each person is one customer of their own
    And A is flagged

  Scenario: Twins whose names differ only in their marks
    When these people book:
      | who | order | person | ordered_at | role      | first_name | last_name | gender | birth_date |
      | A   | 1     | P1     | 2020-09-10 | passenger | Văn Hùng   | Nguyễn    | M      | 2012-07-19 |
      | B   | 1     | P2     | 2020-09-10 | passenger | Văn Hưng   | Nguyễn    | M      | 2012-07-19 |
    Then each person is one customer of their own

  Scenario: Namesakes on a form's default date
    When these people book:
      | who | order | person | ordered_at | role    | first_name | last_name | gender | birth_date | phone     | street   | postal_code | city    |
      | A   | 1     | P1     | 2020-09-10 | orderer | Anna       | Kowalska  | K      | 1970-01-01 | 609823471 | Polna 3  | 10-001      | Olsztyn |
      | B   | 2     | P1     | 2021-09-10 | orderer | Anna       | Kowalska  | K      | 1970-01-01 | 661504928 | Leśna 14 | 45-002      | Opole   |
    Then each person is one customer of their own

  Scenario: A move and a new phone are still one life
    When these people book:
      | who | order | person | ordered_at | role      | first_name | last_name | gender | birth_date | phone     | street   | postal_code | city   |
      | A   | 1     | P1     | 2020-09-10 | orderer   | Tomasz     | Wójcik    | M      | 1980-10-16 | 662317590 | Lipowa 7 | 20-003      | Lublin |
      | B   | 1     | P2     | 2020-09-10 | passenger | Sylwia     | Wójcik    | K      | 1982-04-03 |           |          |             |        |
      | A   | 2     | P1     | 2021-09-10 | orderer   | Tomasz     | Wójcik    | M      | 1980-10-16 | 662317590 | Lipowa 7 | 20-003      | Lublin |
      | B   | 2     | P2     | 2021-09-10 | passenger | Sylwia     | Wójcik    | K      | 1982-04-03 |           |          |             |        |
      | A   | 3     | P1     | 2022-09-10 | orderer   | Tomasz     | Wójcik    | M      | 1980-10-16 | 663948205 | Długa 21 | 80-004      | Gdańsk |
      | B   | 3     | P2     | 2022-09-10 | passenger | Sylwia     | Wójcik    | K      | 1982-04-03 |           |          |             |        |
    Then each person is one customer of their own
    And A is not flagged

  Scenario: One common name and date, but two households side by side: merged and flagged
    When these people book:
      | who | order | person | ordered_at | role      | first_name | last_name | gender | birth_date | phone     | street    | postal_code | city     |
      | A   | 1     | P1     | 2020-09-10 | orderer   | Katarzyna  | Nowak     | K      | 1985-11-27 | 664205713 | Szkolna 2 | 35-005      | Rzeszów  |
      | B   | 1     | P2     | 2020-09-10 | passenger | Damian     | Nowak     | M      | 1983-01-15 |           |           |             |          |
      | A   | 2     | P1     | 2021-09-10 | orderer   | Katarzyna  | Nowak     | K      | 1985-11-27 | 665781340 | Morska 9  | 75-006      | Koszalin |
      | C   | 2     | P2     | 2021-09-10 | passenger | Lena       | Nowak     | K      | 2013-05-04 |           |           |             |          |
      | A   | 3     | P1     | 2022-09-10 | orderer   | Katarzyna  | Nowak     | K      | 1985-11-27 | 664205713 | Szkolna 2 | 35-005      | Rzeszów  |
      | B   | 3     | P2     | 2022-09-10 | passenger | Damian     | Nowak     | M      | 1983-01-15 |           |           |             |          |
      | A   | 4     | P1     | 2023-09-10 | orderer   | Katarzyna  | Nowak     | K      | 1985-11-27 | 665781340 | Morska 9  | 75-006      | Koszalin |
      | C   | 4     | P2     | 2023-09-10 | passenger | Lena       | Nowak     | K      | 2013-05-04 |           |           |             |          |
    Then each person is one customer of their own
    And A is flagged
