"""Pages for learners (`joining`), instructors (`teaching`, `reports`) and the owner."""
