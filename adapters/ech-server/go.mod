module ech-server

go 1.26
