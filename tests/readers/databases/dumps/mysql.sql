-- MySQL dump 10.13  Distrib 8.0.36, for Linux (x86_64)
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!50503 SET NAMES utf8mb4 */;
CREATE DATABASE /*!32312 IF NOT EXISTS*/ `shop` /*!40100 DEFAULT CHARACTER SET utf8mb4 */;
USE `shop`;
# Tables come in the order of their names, so a key may point ahead.
DROP TABLE IF EXISTS `sale`;
CREATE TABLE `sale` (
  `buyer` int unsigned NOT NULL,
  `day` datetime(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6),
  `total` decimal(9,2) DEFAULT NULL /*!80023 INVISIBLE */,
  `tax` decimal(9,2) GENERATED ALWAYS AS ((`total` / 5)) VIRTUAL,
  PRIMARY KEY (`buyer`,`day`) USING BTREE,
  KEY `day` (`day`),
  CONSTRAINT `sale_ibfk_1` FOREIGN KEY (`buyer`) REFERENCES `client` (`id`) ON DELETE SET NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4
/*!50100 PARTITION BY HASH (`buyer`) PARTITIONS 4 */;
DROP TABLE IF EXISTS `client`;
CREATE TABLE `client` (
  `id` int unsigned NOT NULL,
  `name` varchar(40) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL,
  `tier` enum('Gold','Tin') DEFAULT NULL COMMENT 'The client\'s rank',
  UNIQUE KEY `name` (`name`),
  FULLTEXT KEY `words` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COMMENT='Who buys';
LOCK TABLES `client` WRITE;
INSERT INTO `client` VALUES (1,'O\'Hara; CREATE TABLE no (a int)','Gold'),(2,'C:\\','Tin');
UNLOCK TABLES;
ALTER TABLE `client`
  ADD PRIMARY KEY (`id`),
  ADD KEY `tier` (`tier`);
ALTER TABLE `client`
  MODIFY `id` int unsigned NOT NULL AUTO_INCREMENT, AUTO_INCREMENT=3;
DELIMITER $$
CREATE DEFINER=`root`@`localhost` PROCEDURE `reset`()
BEGIN
  DROP TABLE client;
  CREATE TABLE scratch (a int);
END$$
DELIMITER ;
/*!50001 CREATE TABLE `a_view` (`id` tinyint NOT NULL) ENGINE=MyISAM */;
