# The short version of scripts/faults.sh.
set(faults ${PROJECT_SOURCE_DIR}/scripts/faults.sh)
add_test(NAME faults COMMAND ${faults} --cordon $<TARGET_FILE:cordon> --runs 50)
add_test(NAME faults_as_user COMMAND ${faults} --as-user --cordon $<TARGET_FILE:cordon> --runs 50 --seed 2)
set_tests_properties(faults faults_as_user PROPERTIES LABELS e2e TIMEOUT 900)
