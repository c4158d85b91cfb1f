UPDATE stock SET qty=qty-2 WHERE sku='A-100' AND qty>=2;
