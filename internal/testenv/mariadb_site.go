package testenv

import (
	"strconv"
	"strings"
)

// SiteTables returns MariaDB statements that make the tables which the fromsql
// recipe reads, with so many rows in each. Posts are on walls 1 to 100, votes are
// on stories 1 to 100, and paths are /page/1 and up. Dates tie, and are not in the
// order of ids.
func SiteTables(rows int) string {
	return strings.ReplaceAll(`
CREATE TABLE stories (id BIGINT PRIMARY KEY, headline VARCHAR(255), url VARCHAR(255), description TEXT, date DATETIME(6), KEY (date));
CREATE TABLE posts (id BIGINT PRIMARY KEY, wall_id INT, author VARCHAR(64), body TEXT, created DATETIME, KEY (wall_id, id));
CREATE TABLE routes (path VARCHAR(255) PRIMARY KEY, handler VARCHAR(64), page_id INT);
CREATE TABLE votes (story_id BIGINT, user_id BIGINT, stars TINYINT, PRIMARY KEY (story_id, user_id));
INSERT INTO stories SELECT seq, CONCAT('Café <', seq, '> 🌱'), IF(seq % 3, CONCAT('/news/', seq), NULL), IF(seq % 5, MD5(seq), NULL),
	TIMESTAMP '2020-01-01 00:00:00.123457' + INTERVAL seq * 7919 % 30011 MINUTE FROM $rows;
INSERT INTO posts SELECT seq, seq % 100 + 1, CONCAT('user-', seq % 997), CONCAT('It''s ☃ ', MD5(seq)),
	TIMESTAMP '2020-01-01 00:00:00' + INTERVAL seq SECOND FROM $rows;
INSERT INTO routes SELECT CONCAT('/page/', seq), ELT(seq % 2 + 1, 'article', 'gallery'), IF(seq % 7, seq, NULL) FROM $rows;
INSERT INTO votes SELECT seq % 100 + 1, seq, CRC32(seq) % 5 + 1 FROM $rows;
`, "$rows", "seq_1_to_"+strconv.Itoa(rows))
}
