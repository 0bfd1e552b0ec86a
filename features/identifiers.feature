Feature: Identifiers
  A PESEL joins and parts, a passport is strong evidence, and a loyalty card is only support.
  Rows with the same letter under "who" are one person, and "?" may go to anyone. The numbers are invented.

  Background:
    Given the identifier key is set

  Scenario: One PESEL outweighs a new surname
    When these people book:
      | who | order | person | first_name | last_name | gender | birth_date | pesel       |
      | A   | 1     | P1     | Anna       | Gruszecka | K      | 1985-03-16 | 85031612341 |
      | A   | 2     | P1     | Anna       | Zielińska | K      | 1985-03-16 | 85031612341 |
    Then each person is one customer of their own
    And no customer is flagged

  Scenario: One PESEL outweighs a wrong birth date
    When these people book:
      | who | order | person | first_name | last_name | gender | birth_date | pesel       |
      | A   | 1     | P1     | Karol      | Pilarz    | M      | 1977-08-21 | 77082145712 |
      | A   | 2     | P1     | Karol      | Pilarz    | M      | 1997-02-12 | 77082145712 |
    Then each person is one customer of their own

  Scenario: Two PESELs part namesakes
    When these people book:
      | who | order | person | first_name | last_name | gender | birth_date | pesel       |
      | A   | 1     | P1     | Jan        | Kowalski  | M      | 1980-01-02 | 80010211117 |
      | B   | 2     | P1     | Jan        | Kowalski  | M      | 1980-01-02 | 80010299935 |
    Then each person is one customer of their own

  Scenario: A row without a PESEL doesn't bridge two
    When these people book:
      | who | order | person | first_name | last_name | gender | birth_date | pesel       |
      | A   | 1     | P1     | Adam       | Nowak     | M      | 1975-06-03 | 75060322157 |
      | B   | 2     | P1     | Adam       | Nowak     | M      | 1975-06-03 | 75060377379 |
      | ?   | 3     | P1     | Adam       | Nowak     | M      | 1975-06-03 |             |
    Then each person is one customer of their own

  Scenario: A PESEL with a wrong check digit parts nobody
    When these people book:
      | who | order | person | first_name | last_name  | gender | birth_date | pesel       |
      | A   | 1     | P1     | Ewa        | Latosińska | K      | 1969-10-04 | 69100433024 |
      | A   | 2     | P1     | Ewa        | Latosińska | K      | 1969-10-04 | 69100439024 |
    Then each person is one customer of their own

  Scenario: The orderer's PESEL is typed for her child
    When these people book:
      | who | order | person | role      | first_name | last_name  | gender | birth_date | pesel       |
      | A   | 1     | P1     | orderer   | Dorota     | Mielczarek | K      | 1982-12-09 | 82120956081 |
      | B   | 1     | P2     | passenger | Kacper     | Mielczarek | M      | 2012-04-15 | 82120956081 |
      | B   | 2     | P1     | passenger | Kacper     | Mielczarek | M      | 2012-04-15 | 12241508197 |
    Then each person is one customer of their own

  Scenario: A spreadsheet drops the leading zero
    When these people book:
      | who | order | person | first_name | last_name | gender | birth_date | pesel       |
      | A   | 1     | P1     | Oliwia     | Stachura  | K      | 2004-05-06 | 04250664201 |
      | A   | 2     | P1     | Oliwia     | Kędziora  | K      | 2004-05-06 | 4250664201  |
    Then each person is one customer of their own

  Scenario: A PESEL supplies gender and birth date
    When these people book:
      | who | order | person | first_name | last_name | gender | birth_date | pesel       |
      | A   | 1     | P1     | Ewa        | Lisiak    |        |            | 90020754322 |
      | A   | 2     | P1     | Ewa        | Lisiak    | K      | 1990-02-07 |             |
    Then each person is one customer of their own

  Scenario: A placeholder joins nobody
    When these people book:
      | who | order | person | first_name | last_name | gender | birth_date | pesel       |
      | A   | 1     | P1     | Wanda      | Orzeł     | K      | 1958-03-08 | 00000000000 |
      | B   | 2     | P1     | Witold     | Sroka     | M      | 1961-09-29 | 00000000000 |
    Then each person is one customer of their own

  Scenario: One passport outweighs a new surname
    When these people book:
      | who | order | person | first_name | last_name   | gender | birth_date | passport  |
      | A   | 1     | P1     | Iryna      | Koval       | K      | 1992-11-10 | FE 481920 |
      | A   | 2     | P1     | Iryna      | Maciejewska | K      | 1992-11-10 | fe481920  |
    Then each person is one customer of their own

  Scenario: A renewed passport parts nobody
    When these people book:
      | who | order | person | first_name | last_name | gender | birth_date | passport  |
      | A   | 1     | P1     | Leszek     | Drabik    | M      | 1966-07-11 | EA1029384 |
      | A   | 2     | P1     | Leszek     | Drabik    | M      | 1966-07-11 | EK5647382 |
    Then each person is one customer of their own
    And no customer is flagged

  Scenario: A family shares a loyalty card
    When these people book:
      | who | order | person | role    | first_name | last_name | gender | birth_date | loyalty_card |
      | A   | 1     | P1     | orderer | Marcin     | Tracz     | M      | 1978-01-23 | RC77001      |
      | B   | 2     | P1     | orderer | Marzena    | Tracz     | K      | 1980-06-14 | RC77001      |
    Then each person is one customer of their own

  Scenario: A loyalty card supports a new surname
    When these people book:
      | who | order | person | role    | first_name | last_name  | gender | birth_date | loyalty_card |
      | A   | 1     | P1     | orderer | Kinga      | Borsuk     | K      | 1993-09-17 | RC77002      |
      | A   | 2     | P1     | orderer | Kinga      | Wilczyńska | K      | 1993-09-17 | RC77002      |
    Then each person is one customer of their own
