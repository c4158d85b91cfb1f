<note>Back up the database before upgrading.</note>
