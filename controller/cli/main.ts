#!/usr/bin/env node
import { CommanderError } from 'commander'
import { buildProgram } from './program.ts'

// A reader that goes away, as `| head` does, must not end a run halfway through a repair.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})

try {
  await buildProgram().parseAsync()
} catch (error) {
  if (!(error instanceof CommanderError && error.exitCode === 0)) {
    const { reportFatal } = await import('./fatal.ts')
    process.exitCode = reportFatal(error, process.argv.includes('--json'))
  }
}

// A connection that is slow to close must not keep the command from ending.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))))
process.exit()
