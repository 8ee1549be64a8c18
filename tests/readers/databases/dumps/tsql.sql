USE [shop]
GO
/****** Object:  UserDefinedDataType [dbo].[Name] ******/
CREATE TYPE [dbo].[Name] FROM [nvarchar](40) NOT NULL
GO
SET ANSI_NULLS ON
GO
IF OBJECT_ID(N'[dbo].[client]', N'U') IS NOT NULL DROP TABLE [dbo].[client]
IF NOT EXISTS (SELECT * FROM sys.objects WHERE name = N'client')
BEGIN
CREATE TABLE [dbo].[client](
	[id] [int] IDENTITY(1,1) NOT FOR REPLICATION NOT NULL,
	[name] [dbo].[Name],
	[rank] [nvarchar](9) COLLATE Latin1_General_CI_AS NULL,
 CONSTRAINT [PK_client] PRIMARY KEY CLUSTERED
(
	[id] ASC
)WITH (PAD_INDEX = OFF, ALLOW_ROW_LOCKS = ON) ON [PRIMARY],
UNIQUE NONCLUSTERED
(
	[name] ASC
)WITH (PAD_INDEX = OFF) ON [PRIMARY]
) ON [PRIMARY] TEXTIMAGE_ON [PRIMARY]
END
GO
CREATE TABLE [dbo].[sale](
	[buyer] [int] NOT NULL,
	[day] [datetime2](7) NOT NULL,
	PRIMARY KEY ([buyer], [day]),
	INDEX [by_day] NONCLUSTERED ([day])
)
ALTER TABLE [dbo].[sale] ADD [total] [decimal](9, 2) NULL, [tax] AS ([total]/(5)) PERSISTED
INSERT [dbo].[client] ([id], [name]) VALUES (1, N'C:\')
GO
ALTER TABLE [dbo].[sale] ADD  CONSTRAINT [DF_day]  DEFAULT (getdate()) FOR [day]
GO
ALTER TABLE [dbo].[sale]  WITH CHECK ADD  CONSTRAINT [FK_buyer] FOREIGN KEY([buyer])
REFERENCES [dbo].[client] ([id])
ON UPDATE CASCADE
GO
ALTER TABLE [dbo].[sale] CHECK CONSTRAINT [FK_buyer]
GO
ALTER TABLE [dbo].[client]  WITH CHECK ADD CHECK  (([rank]=N'Gold' OR [rank]=N'Tin'))
GO
EXEC sp_rename 'dbo.client.rank', 'tier', 'COLUMN'
GO
CREATE PROCEDURE [dbo].[reset] AS
  SET NOCOUNT ON;
  CREATE TABLE #scratch (a int);
  DROP TABLE dbo.client;
GO
EXEC sys.sp_addextendedproperty @name=N'MS_Description', @value=N'The client''s rank' , @level0type=N'SCHEMA',@level0name=N'dbo', @level1type=N'TABLE',@level1name=N'client', @level2type=N'COLUMN',@level2name=N'tier'
GO
EXECUTE [sys].[sp_addextendedproperty] N'MS_Description', N'Who buys', N'SCHEMA', [dbo], N'TABLE', [client], NULL, NULL;
GO
