# PostgreSQL with pgvector. It will not run as root, so it goes where another user can read it.
TOOLS=/opt/repopilot-ci conda_forge postgres postgresql pgvector
export TEST_POSTGRES_BIN=/opt/repopilot-ci/postgres/bin
