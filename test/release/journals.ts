// Journals from a real cluster open whole. Their hosts are folders here, so test/cluster/release.test.ts does the undoing.
import t from 'tap'
import { previewOfRollback } from './outcome.ts'
import { errorsOf, INVENTORY, lacking, releases, unique, workplace } from './releases.ts'

const STATE = 'var/lib/nodemend'
/** Those of the first release. */
const KINDS = `write mkdir attributes link remove unmount unit command http restart-pod remove-pods api-patch api-create
  api-delete recreate-pod evict etcd-copy etcd-member-update etcd-member-remove`.split(/\s+/)

for (const release of releases()) {
  t.test(`${release.name}: what it stored on a cluster`, async (t) => {
    t.jobs = 2
    const { runs, files } = release.read('stored/cluster')

    t.test('the samples have every kind of change', async (t) => {
      const journals = ['files', 'cluster', 'rejoin']
        .flatMap((sample) => Object.entries<{ content: string }>(release.read(`stored/${sample}`).files))
        .flatMap(([path, { content }]) => (path.endsWith('journal.jsonl') ? content : []))
      t.same(lacking(KINDS, journals.join().match(/(?<="kind":")[\w-]+/g)!), [])
    })

    for (const [name, { sample, run, ...then }] of Object.entries<{ sample: string; run: string }>(
      release.read('stored/previews'),
    )) {
      t.test(`rollback --check reads the journals of ${name}`, async (t) => {
        const { files } = release.read(`stored/${sample}`)
        t.same(await previewOfRollback(workplace(files), run), then)
      })
    }

    t.test('its runs and its etcd copies are listed', async (t) => {
      const user = workplace(files)
      const { events: listed } = await user.run('runs', '--json')
      t.same(unique(listed.map(({ id }) => id)), unique(Object.values(runs)))
      const { events } = await user.run('agent', 'status', ...INVENTORY, '--json')
      const stored = (folder: string) =>
        unique(Object.keys(files).flatMap((path) => path.split(`/${STATE}/${folder}/`)[1]?.split('/')[0] || []))
      const reported = (field: string) => unique(events.flatMap(({ result }) => result?.[field] ?? []))
      t.same([reported('finishedRuns'), reported('etcdCopies')], [stored('runs'), stored('etcd')])
    })

    t.test('the note of a reset is taken up, and nothing in it is lost', async (t) => {
      const user = workplace(files)
      const path = `cp3/${STATE}/notes/reset/node.json`
      const { format, ...note } = JSON.parse(user.read(path))
      t.same(errorsOf(await user.run('exec', 'cp3', ...INVENTORY, '--json', '-m', 'finish_reset')), [])
      t.has(JSON.parse(user.read(path)), { ...note, stage: 'removed' })
    })
  })
}
