SELECT department, AVG(salary) AS avg_salary, MAX(salary) - MIN(salary) AS spread
FROM employees
GROUP BY department;
