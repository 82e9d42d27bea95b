name: crawlkit
description: Find broken links in a site, a static build or Markdown files, and annotate the lines to edit
branding:
  icon: link
  color: green

inputs:
  url:
    description: The site to crawl, or the URL at which `folder` will be published
  folder:
    description: A static build to check in place of the live site
  sources:
    description: The folders that the site is built from, one a line, so that annotations name the line to edit
  paths:
    description: Markdown and HTML files or folders to check in place, one a line. Used without `url` and `folder`
  check-external:
    description: With `true`, links to other sites are checked too, and their answers are cached between runs
    default: "false"
  args:
    description: More flags for crawlkit, quoted as in a shell
  out:
    description: The folder for the crawl and its reports
    default: crawlkit-report
  python-version:
    description: The Python that runs crawlkit. The job's own Python stays as it is
    default: "3.12"

outputs:
  exit-code:
    description: 0 if all is well, 1 for findings that fail, 2 for bad usage, 3 if the crawl did not finish
    value: ${{ steps.check.outputs.exit-code }}
  sarif:
    description: The path of the SARIF file, or empty if there was no crawl
    value: ${{ steps.check.outputs.sarif }}
  junit:
    description: The path of the JUnit file, or empty if there was no crawl
    value: ${{ steps.check.outputs.junit }}

runs:
  using: composite
  steps:
    # uv brings a Python that also starts in a container job and on a self-hosted runner.
    - id: uv
      uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
      with:
        working-directory: ${{ github.action_path }} # so that the checkout's own uv settings do not apply
        cache-dependency-glob: pyproject.toml
        cache-suffix: crawlkit-${{ inputs.python-version }}
        add-problem-matchers: false
    - id: install
      name: Install crawlkit
      shell: bash
      env:
        UV: ${{ steps.uv.outputs.uv-path }}
        PYTHON_VERSION: ${{ inputs.python-version }}
      run: |
        cd "$RUNNER_TEMP"
        "$UV" venv --quiet --clear --no-project --python "$PYTHON_VERSION" crawlkit
        python="$RUNNER_TEMP/crawlkit/bin/python"
        [ -e "$python" ] || python="$RUNNER_TEMP/crawlkit/Scripts/python.exe"
        "$UV" pip install --quiet --python "$python" "$GITHUB_ACTION_PATH"
        echo "python=$python" >> "$GITHUB_OUTPUT"
    - if: inputs.check-external == 'true'
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/crawlkit-external-cache
        key: crawlkit-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: crawlkit-${{ github.job }}-
    - id: check
      name: Check the links
      shell: bash
      # The inputs go through the environment, so that the shell never reads one as code.
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_FOLDER: ${{ inputs.folder }}
        INPUT_SOURCES: ${{ inputs.sources }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_CHECK_EXTERNAL: ${{ inputs.check-external }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OUT: ${{ inputs.out }}
        EXTERNAL_CACHE: ${{ runner.temp }}/crawlkit-external-cache
      run: '"$PYTHON" "$GITHUB_ACTION_PATH/action/check.py"'
    # Also after a failure: the cache counts the runs in which a link has failed.
    - if: ${{ !cancelled() && inputs.check-external == 'true' }}
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/crawlkit-external-cache
        key: crawlkit-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
