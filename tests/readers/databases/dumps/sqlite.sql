PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "client" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "name" text);
CREATE TABLE [sale] (
  [buyer] bigint NOT NULL REFERENCES "client" ("id") DEFERRABLE INITIALLY DEFERRED,
  [day] datetime NOT NULL ON CONFLICT REPLACE DEFAULT (datetime('now')),
  [total] decimal(9, 2),
  [tax] AS (total / 5) STORED,
  PRIMARY KEY (buyer, day)
) WITHOUT ROWID;
-- This is how Django alters a table.
CREATE TABLE "new__client" (
  "id" integer NOT NULL PRIMARY KEY,
  "name" varchar(40) NOT NULL UNIQUE,
  'tier' text CHECK ("tier" IN ('Gold', 'Tin') OR "tier" IS NULL) -- The client's rank
);
INSERT INTO "new__client" ("id", "name") SELECT "id", "name" FROM "client";
DROP TABLE "client";
ALTER TABLE "new__client" RENAME TO "client";
CREATE TRIGGER tidy AFTER DELETE ON client BEGIN
  DELETE FROM sale WHERE buyer = CASE WHEN old.id > 0 THEN old.id END;
END;
COMMIT;
