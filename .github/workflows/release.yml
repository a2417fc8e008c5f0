name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read
  packages: write

jobs:
  check:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    outputs:
      version: ${{ steps.names.outputs.version }}
      repository: ${{ steps.names.outputs.repository }}
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: actions/setup-node@v4
        with: { node-version: 24, cache: npm }
      - id: names
        name: Check that the tag is the package's version
        run: |
          version=$(node -p 'require("./package.json").version')
          [ "$GITHUB_REF_NAME" = "v$version" ] || { echo "package.json says $version" >&2; exit 1; }
          printf 'version=%s\nrepository=ghcr.io/%s\n' "$version" "${GITHUB_REPOSITORY,,}" >>"$GITHUB_OUTPUT"
      - uses: mamba-org/setup-micromamba@v2
      - run: npm test

  image:
    needs: check
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        app: [netconfig, controlplane, keystone, placement, vino-bmh, image-server, cli]
    env:
      APP: ${{ matrix.app }}
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: actions/setup-node@v4
        with: { node-version: 24, cache: npm }
      - run: npm run setup && npx nx build "$APP"
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@v6
        with:
          context: .
          file: Containerfile
          platforms: linux/amd64,linux/arm64
          build-args: |
            APP=${{ matrix.app }}
            FOLDER=${{ matrix.app == 'cli' && 'tools' || 'apps' }}
            VERSION=${{ needs.check.outputs.version }}
            REVISION=${{ github.sha }}
            SOURCE=${{ github.server_url }}/${{ github.repository }}
          tags: ${{ needs.check.outputs.repository }}/${{ matrix.app }}:${{ needs.check.outputs.version }}
          # Beside this attestation, the image carries bom.cdx.json, with the packages in its bundle.
          sbom: true
          push: true

  hypervisor:
    needs: check
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        target: [agent, libvirt]
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: actions/setup-node@v4
        with: { node-version: 24, cache: npm }
      - run: npm run setup && npx nx build vino-agent
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@v6
        with:
          context: .
          file: apps/vino-agent/Containerfile
          target: ${{ matrix.target }}
          platforms: linux/amd64
          build-args: |
            VERSION=${{ needs.check.outputs.version }}
            REVISION=${{ github.sha }}
            SOURCE=${{ github.server_url }}/${{ github.repository }}
          tags: ${{ needs.check.outputs.repository }}/vino-${{ matrix.target }}:${{ needs.check.outputs.version }}
          sbom: true
          push: true

  openstack:
    needs: check
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        release: ['2026.1', '2026.2']
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@v6
        with:
          context: deploy/images
          file: deploy/images/Containerfile
          platforms: linux/amd64,linux/arm64
          build-args: |
            RELEASE=${{ matrix.release }}
            VERSION=${{ needs.check.outputs.version }}
            REVISION=${{ github.sha }}
            SOURCE=${{ github.server_url }}/${{ github.repository }}
          tags: ${{ needs.check.outputs.repository }}/openstack-${{ matrix.release }}:${{ needs.check.outputs.version }}
          sbom: true
          push: true

  chart:
    needs: [check, image, hypervisor, openstack]
    runs-on: ubuntu-24.04
    env:
      VERSION: ${{ needs.check.outputs.version }}
      REPOSITORY: ${{ needs.check.outputs.repository }}
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: azure/setup-helm@v4
      - name: Package and push
        env:
          TOKEN: ${{ github.token }}
        run: |
          yq -i '.image.repository = strenv(REPOSITORY)' deploy/chart/values.yaml
          helm package deploy/chart --version "$VERSION" --app-version "$VERSION"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm push "plinth-$VERSION.tgz" "oci://$REPOSITORY/charts"
