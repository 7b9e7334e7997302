# Go, Rust and Bun for their runners, uv since it is quicker than pip, and the later Nodes for node:test.
# Set-up fetches pnpm, Yarn and Poetry itself, at the version that a project names.
provide() {
  command -v "$1" >/dev/null && return
  conda_forge "$2" "$2"
  export PATH="$PATH:$TOOLS/$2/bin"
}
provide go go
provide cargo rust
provide uv uv
provide bun bun
debian gcc g++ libc6-dev cmake ninja-build libgtest-dev catch2 doctest-dev
command -v javac >/dev/null || debian default-jdk-headless
command -v mvn >/dev/null || debian maven
provide gradle gradle

conda_forge node22 nodejs=22
conda_forge node24 nodejs=24
export TEST_NODE_22="$TOOLS/node22/bin/node" TEST_NODE_24="$TOOLS/node24/bin/node"
