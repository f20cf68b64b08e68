import t from 'tap'
import { parseArgs } from '#protocol/spec.ts'
import { planners, SPECS } from '../../support/modules.ts'
import { hostWith } from '../cluster/fake-cluster.ts'

const DNF5 = { '/usr/bin/dnf5': '', '/usr/bin/dnf': { link: 'dnf5' } }
const BOTH = { '/usr/bin/dnf5': '', '/usr/bin/dnf-3': '', '/usr/bin/dnf': { link: 'dnf-3' } }

t.test('excludes are disabled in the words of the dnf that runs', async (t) => {
  for (const [files, disable_excludes, expected] of [
    [DNF5, 'kubernetes', 'dnf -y --setopt=disable_excludes=kubernetes'],
    [DNF5, 'all', 'dnf -y --setopt=disable_excludes=*'],
    [{ '/usr/bin/dnf5': '' }, 'main', 'dnf5 -y --setopt=disable_excludes=main'],
    [BOTH, 'all', 'dnf -y --disableexcludes=all'],
  ]) {
    const query = async (argv) => ({ rc: argv.includes('-qa') ? 0 : 1, stdout: '', stderr: '' })
    const host = { ...(await hostWith(t, files)), live: true, query }
    const { changes } = await planners.dnf(parseArgs(SPECS.get('dnf'), { name: 'kubeadm', disable_excludes }), host)
    t.equal(changes[0].argv.join(' '), `${expected} install kubeadm`)
  }
})
