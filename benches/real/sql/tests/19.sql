SELECT "order", "Unit Price" FROM "Line Items" WHERE "Unit Price" <= 9.5;
