// `npm run demo -- [SCENE...]`
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { SCENES } from './scenes.ts'
import { play, say } from './stage.ts'

const INTRODUCTION = `Sample: the nodes. Each is a temporary folder with the files that kubeadm writes, and with certificates made just now.
        No Kubernetes runs, so restarts, waits and API calls are reported as skipped.
Real:   the controller, SSH (on loopback, with a throwaway key), the agent, the edits and their journal.
        \`npm run test:cluster\` runs the same repairs on a live cluster.`

const names = process.argv.slice(2)
const unknown = names.find((name) => !SCENES.some((scene) => scene.name === name))
if (unknown) {
  console.error(`There is no scene named ${unknown}. There are: ${SCENES.map(({ name }) => name).join(', ')}.`)
  process.exit(4)
}

const dir = realpathSync(mkdtempSync(join(tmpdir(), 'nodemend-demo-')))
process.on('exit', () => rmSync(dir, { recursive: true, force: true })).on('SIGINT', () => process.exit(130))

console.log(INTRODUCTION)
for (const scene of SCENES.filter(({ name }) => names.length === 0 || names.includes(name))) {
  const status = await play(scene, join(dir, scene.name))
  if (status !== 0) process.exit(status)
}
say('The demo is over, and its folders are removed. For your own cluster, start with `nodemend doctor -i INVENTORY`.')
