// One process for all of these: starting one costs more than most of them do.
import '../lib/code-cache.ts'
import './frames.ts'
import '../lib/etcd-kinds.ts'
import '../lib/python-regex.ts'
import '../lib/stored.ts'
