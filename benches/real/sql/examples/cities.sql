SELECT DISTINCT city FROM addresses WHERE country IN ('DE', 'AT') AND (city LIKE 'Mün%' OR zip BETWEEN 1000 AND 1999);
