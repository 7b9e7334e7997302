# Compose, to read compose.yaml, and the newest Node, for .ci/newest-node.
conda_forge compose docker-compose
conda_forge newest-node nodejs

TEST_COMPOSE=$(find "$TOOLS/compose" -name docker-compose -type f -perm -u+x -print -quit)
export TEST_COMPOSE TEST_NEWEST_NODE="$TOOLS/newest-node/bin"
