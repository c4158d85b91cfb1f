UPDATE hr.salaries SET amount = amount * 1.03 WHERE grade BETWEEN 2 AND 4; -- annual rise
