# The servers that a project's tests may need. PostgreSQL comes from the step before.
conda_forge redis redis-server=7
conda_forge mysql mysql-server=8.4 mysql-client
debian mariadb-server-core mariadb-client-core
export TEST_REDIS_BIN="$TOOLS/redis/bin" TEST_MYSQL_BIN="$TOOLS/mysql/bin"
