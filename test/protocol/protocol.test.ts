// One process for all of these: starting one costs more than most of them do.
import './code-cache.ts'
import './frames.ts'
import './python-regex.ts'
import './stored.ts'
