#!/bin/sh
# Prentice as a prover for HOL4's HolyHammer:  sh prentice.sh SECONDS DIR
# It reads DIR/atp_in, and writes the SZS status to DIR/status and the axioms used to DIR/out.
set -u
seconds=${1:?usage: prentice.sh SECONDS DIR}
directory=${2:?usage: prentice.sh SECONDS DIR}

answer=$("${PRENTICE:-prentice}" prove --time "$seconds" --proof premises -- "$directory/atp_in" 2>"$directory/error")
# The status comes last, so that whoever sees it finds the axioms.
printf '%s\n' "$answer" | sed -n 's/^[a-z]*(\(.*\), axiom, .*, file(.*)\.$/\1/p' >"$directory/out"
printf '%s\n' "$answer" | sed -n 's/^% SZS status \([A-Za-z]*\) .*/\1/p' >"$directory/status"
