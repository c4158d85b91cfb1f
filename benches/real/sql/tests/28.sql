select vendor, sum(net + tax) total
from bills
left join vendors on vendors.id = bills.vendor_id
where due is not null
group by vendor
order by total desc;
