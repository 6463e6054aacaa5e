CREATE VIEW shelf AS
SELECT books.id, books.title, books.copies - count(loans.id) AS available
FROM books LEFT JOIN loans ON loans.book_id = books.id AND loans.returned_on IS NULL
GROUP BY books.id;
