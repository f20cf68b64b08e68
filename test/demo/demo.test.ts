import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import t from 'tap'

const demo = fileURLToPath(new URL('demo.ts', import.meta.url))
const { stdout, stderr } = await promisify(execFile)(process.execPath, ['--import=tsx', demo])
const [introduction, doctor, plan, repair, again, rollback, movePlan, move, moveAgain] =
  stdout.split(/^\$ nodemend .*$/m)

t.match(introduction, /^Sample: .*^Real: /ms, 'it says what is sample and what is real')
t.match(doctor, /fix +nodemend run purge-proxy-env.*fix +nodemend run renew-certs/s, 'doctor names the repairs')
t.match(plan, /-\s+- name: https_proxy/, 'the plan shows the edit')
t.match(repair, /cp1 .*changed=1.*\n.*w1 .*changed=1/, 'the repair changes both nodes')
t.match(again, /cp1 .*changed=0.*\n.*w1 .*changed=0/, 'a second run changes nothing')
t.match(rollback, /kube-apiserver\.yaml/, 'the rollback restores the manifest')
t.match(movePlan, '+    - --advertise-address=192.0.2.21', 'the plan of the move shows the edit')
t.match(move, 'apiserver.crt: add 192.0.2.21; drop 192.0.2.11', 'the move reissues the certificate')
t.match(moveAgain, 'Done: no changes', 'a second move changes nothing')
t.notMatch(stdout + stderr, 'sample-password', 'the password is masked')
