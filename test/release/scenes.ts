// A release's command lines still give its exit statuses, its error codes and the fields of its JSON.
import t from 'tap'
import { outcomesOf } from './outcome.ts'
import { lacking, releases, workplace } from './releases.ts'

type Scene = { files?: object; steps: Awaited<ReturnType<typeof outcomesOf>> }

for (const release of releases()) {
  t.test(`${release.name}: statuses, error codes and events`, async (t) => {
    t.jobs = 2
    const { files, scenes } = release.read('scenes')
    for (const [name, scene] of Object.entries<Scene>(scenes)) {
      t.test(name, async (t) => {
        const lines = scene.steps.map(({ args }) => args)
        const outcomes = await outcomesOf(workplace({ ...files, ...scene.files }), lines)
        for (const [index, { args, status, errors, fields }] of scene.steps.entries()) {
          const now = outcomes[index]!
          t.same(
            { status: now.status, errors: now.errors, lostFields: lacking(fields, now.fields) },
            { status, errors, lostFields: [] },
            args.join(' '),
          )
        }
      })
    }
  })
}
