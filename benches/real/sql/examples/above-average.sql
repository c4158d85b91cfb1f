select name, price
from products
where price > (select avg(price) from products)
  and discontinued = false
order by price
limit 10 offset 20;
