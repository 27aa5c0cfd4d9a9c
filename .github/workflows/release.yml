# A tag publishes a release. A run by hand builds and tests the same packages, and publishes nothing.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  workflow_dispatch:

permissions: {}

concurrency:
  group: release-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build on ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        # One for each platform in packaging/platforms.py.
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    permissions:
      contents: read
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      # Users then need no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - name: Compare the tag with the version
        if: github.event_name == 'push'
        working-directory: packaging
        run: |
          version=$(python -c 'import platforms; print(platforms.VERSION, end="")')
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag must be v$version, the version in Cargo.toml."
            exit 1
          fi
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo test --locked --no-fail-fast
      - run: pip install --requirement packaging/requirements.txt
      - run: python packaging/build.py dist
      - run: python packaging/verify.py dist
      - name: Keep one copy of the npm launcher
        if: matrix.runner != 'ubuntu-24.04'
        run: rm dist/promptls-[0-9]*.tgz
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.runner }}
          path: dist
          if-no-files-found: error

  github:
    name: Publish on GitHub
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write # To create the release.
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}

  pypi:
    name: Publish on PyPI
    if: vars.PUBLISH_TO_PYPI == 'true'
    needs: github
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write # For trusted publishing.
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist
          merge-multiple: true
      - run: pipx run twine==7.0.0 upload --non-interactive dist/*.whl

  npm:
    name: Publish on npm
    if: vars.PUBLISH_TO_NPM == 'true'
    needs: github
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write # For trusted publishing.
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist
          merge-multiple: true
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - name: Publish the programs, and then the launcher that depends on them
        env:
          # Only a package's first version needs the token, since trusted publishing is set up on an existing package.
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "\${NPM_TOKEN}"
          for package in ./dist/promptls-[a-z]*.tgz ./dist/promptls-[0-9]*.tgz; do
            npm publish "$package"
          done
