Feature: Stage2 merges, flags or leaves apart

  Scenario: Only a probable merge is flagged for the operator
    When these orders arrive one by one:
      | order | person | first_name | last_name | gender | birth_date |
      | A     | P1     | Anna       | Lis       | K      | 1992-02-11 |
      | B     | P1     | Anna       | Lis       | K      | 1992-02-11 |
      | C     | P1     | Jan        | Kowalski  | M      | 1990-05-15 |
      | D     | P1     | Jan        | Kovalsky  | M      | 1990-05-15 |
      | E     | P1     | Piotr      | Nowak     | M      | 1985-08-20 |
    Then the customers are:
      | customer | links      | flagged |
      | 2        | A/P1, B/P1 | no      |
      | 4        | C/P1, D/P1 | yes     |
      | 5        | E/P1       | no      |

  Scenario: Support that comes later lifts the flag
    Given these orders arrive:
      | order | person | first_name | last_name | gender | birth_date | phone     |
      | A     | P1     | Jan        | Kowalski  | M      | 1990-05-15 | 500100200 |
      | B     | P1     | Jan        | Kovalsky  | M      | 1990-05-15 |           |
    And the customer of A/P1 is flagged
    When these orders arrive:
      | order | person | first_name | last_name | gender | birth_date | phone           |
      | B     | P1     | Jan        | Kovalsky  | M      | 1990-05-15 | +48 500 100 200 |
    Then the customers are:
      | customer | links      | flagged |
      | 1        | A/P1, B/P1 | no      |

  Scenario: One LDE id with another surname and birth date is merged and flagged
    When these orders arrive one by one:
      | order | person | first_name | last_name | gender | birth_date | lde_id |
      | A     | P1     | Jan        | Kowalski  | M      | 1990-05-15 | L-1    |
      | B     | P1     | Jan        | Nowak     | M      | 1971-11-02 | L-1    |
    Then the customers are:
      | customer | links      | flagged |
      | 2        | A/P1, B/P1 | yes     |

  Scenario: One LDE id with another first name and birth date is merged and flagged
    When these orders arrive one by one:
      | order | person | first_name | last_name | gender | birth_date | lde_id |
      | A     | P1     | Jan        | Kowalski  | M      | 1990-05-15 | L-1    |
      | B     | P1     | Piotr      | Nowak     | M      | 1985-08-20 | L-1    |
    Then the customers are:
      | customer | links      | flagged |
      | 2        | A/P1, B/P1 | yes     |

  Scenario: Cancelling the order that held a customer together splits the customer
    Given these orders arrive:
      | order | person | first_name | last_name | gender | birth_date | lde_id |
      | A     | P1     | Jan        | Kowalski  | M      | 1990-05-15 |        |
      | B     | P1     | Jan        | Kowalski  | M      | 1990-05-15 | L-1    |
      | C     | P1     | Jan        | Nowak     | M      | 1990-05-15 | L-1    |
    And A/P1 and C/P1 are one customer
    When order "B" is cancelled
    Then the customers are:
      | customer | links | flagged |
      | 1        | A/P1  | no      |
      | 2        | C/P1  | no      |
