// `node --import=tsx test/release/record.ts BUILD NAME [PART...]` records what a release offers and stores. See README.md.
import { existsSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { recordCluster, recordRejoin } from './record/cluster.ts'
import { recorder } from './record/recorder.ts'
import { recordScenes } from './record/scenes.ts'
import { recordPreviews, recordStored } from './record/stored.ts'
import { recordSurface } from './record/surface.ts'

const PARTS = {
  surface: recordSurface,
  scenes: recordScenes,
  stored: recordStored,
  rejoin: recordRejoin,
  cluster: recordCluster,
  previews: recordPreviews,
}

const [build = '', name, ...chosen] = process.argv.slice(2)
if (!name || !existsSync(join(build, 'dist/nodemend.cjs')) || chosen.some((part) => !Object.hasOwn(PARTS, part))) {
  console.error(`Usage: record.ts FOLDER_OF_A_BUILT_RELEASE NAME [${Object.keys(PARTS).join('] [')}]`)
  process.exit(1)
}
for (const part of chosen.length > 0 ? chosen : Object.keys(PARTS)) {
  console.log(`Recording ${part}`)
  await PARTS[part](recorder(realpathSync(build), name))
}
