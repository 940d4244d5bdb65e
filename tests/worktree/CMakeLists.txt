cordon_suite(worktree unit LIBRARIES cordon::worktree)
target_include_directories(worktree_test PRIVATE ${PROJECT_SOURCE_DIR}/src/worktree)
