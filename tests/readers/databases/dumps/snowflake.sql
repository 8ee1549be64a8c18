create or replace database SHOP;
create or replace schema SHOP.SALES COMMENT='All that is sold';
// The client's table
create or replace TRANSIENT TABLE CLIENT cluster by (TIER)(
	ID NUMBER(38,0) NOT NULL autoincrement start 1 increment 1,
	NAME VARCHAR(40) NOT NULL,
	TIER VARCHAR(16777216) COMMENT 'The client\'s rank' CHECK (TIER IN ('Gold', 'Tin')),
	unique (NAME),
	primary key (ID) rely
)COMMENT='Who buys'
;
create or replace TABLE SALE (
	BUYER NUMBER(38,0) NOT NULL foreign key references SHOP.SALES.CLIENT(ID),
	DAY TIMESTAMP_NTZ(9) NOT NULL DEFAULT CAST(CURRENT_TIMESTAMP() AS TIMESTAMP_NTZ(9)),
	TOTAL NUMBER(9,2),
	TAX NUMBER(9,2) AS (TOTAL / 5),
	constraint SALE_PK primary key (BUYER, DAY)
);
CREATE OR REPLACE PROCEDURE RESET() RETURNS VARCHAR LANGUAGE SQL AS '
BEGIN
  DROP TABLE CLIENT;
END';
create or replace stream CHANGES on table SALE;
