// One process for all of these: starting one costs more than most of them do.
import './cgroup-driver.ts'
import './cri-dockerd.ts'
import './etcd.ts'
import './failures.ts'
import './left-behind.ts'
import './visit.ts'
