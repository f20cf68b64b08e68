import t from 'tap'
import { ensureLab } from '../lab/lab.ts'
import { compactsEtcd } from './compacting.ts'
import { rebuildsOneOfSeveral } from './rebuilding.ts'
import * as quorum from './recovering-quorum.ts'
import { restoresAndRollsBack, restoresDespiteStrikes } from './restoring.ts'

await ensureLab('ha')

await t.test('a restore, and its rollback', (t) => restoresAndRollsBack(t, quorum.PLANES))
await t.test('one damaged member is replaced, and a stuck learner removed', quorum.replaces)
await t.test('a first member that has founded an empty cluster is replaced', quorum.replacesWipedFirstMember)
await t.test('a member that has raised CORRUPT is replaced', quorum.replacesCorruptMember)
await t.test('a stale member and a fresh one are revived', quorum.revives)
await t.test('with two members destroyed, a new cluster is forced on the last', quorum.forces)
await t.test('a restore is killed at seeded points', (t) => restoresDespiteStrikes(t, quorum.PLANES))
await t.test('a recovery and a replacement are killed at seeded points', quorum.convergesAfterStrikes)
await t.test('a full database is compacted', (t) => compactsEtcd(t, 'ha'))
await t.test('a host that is out of reach has to be named as lost', quorum.goesOnWithoutLostHosts)
await t.test('the other two are deleted, and one is rebuilt at a new address', (t) => rebuildsOneOfSeveral(t, 'cp3'))
