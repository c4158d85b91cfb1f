INSERT INTO backup_rates SELECT DISTINCT currency, rate FROM rates WHERE rate > 0;
