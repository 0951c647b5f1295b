name: crossbox
description: Lets the runner's Docker build and run arm64 images at native speed, with no qemu set-up step
inputs:
  package:
    description: A .deb of crossbox to install. Without it, crossbox is built from the action's source.
    default: ''
runs:
  using: composite
  steps:
    - shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
      run: '"$GITHUB_ACTION_PATH/scripts/set-up-docker" "$PACKAGE"'
