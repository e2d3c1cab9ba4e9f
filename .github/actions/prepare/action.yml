name: Prepare
description: Installs Python, and lets the sandbox start.

inputs:
  python:
    description: The version that runs the tests. The newest is installed beside it, for the tests of installing.
    required: true

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: |
          3.15
          ${{ inputs.python }}
    - name: Lift Ubuntu's AppArmor block on the user namespaces that bubblewrap makes
      shell: bash
      run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
