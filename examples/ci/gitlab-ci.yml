# .gitlab-ci.yml: checks each merge request, and runs a worker when a pipeline is given a TASK.
# CORDON_IMAGE is your build of the `harnesses` target in containers/Containerfile.
default:
  image: $CORDON_IMAGE

cordon-check:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
  script:
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    - git fetch origin "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - cordon check --base FETCH_HEAD -p .cordon/agent.toml

cordon-worker:
  rules:
    - if: $TASK && $CI_COMMIT_REF_PROTECTED == "true"
  variables:
    CORDON_STATE_DIR: /home/cordon/state
  script:
    # A clone of the job's user's own, since the runner's checkout is root's.
    - git config --global --add safe.directory '*'
    - git clone --quiet . "$HOME/project"
    - cd "$HOME/project"
    - git worktree add --quiet -b agent ../agent
    # `container` is for the Docker executor, which has no user namespaces.
    - printenv TASK | cordon run -C ../agent -p claude -p container -p .cordon/agent.toml - >/dev/null
    - cordon check -C ../agent --base "$CI_COMMIT_SHA" -p ../agent/.cordon/agent.toml --committed
    - git format-patch --stdout "$CI_COMMIT_SHA..agent" >"$CI_PROJECT_DIR/agent.patch"
  after_script:
    - cordon export --all -o record
    - cordon key
  artifacts:
    when: always
    paths: [agent.patch, record]
