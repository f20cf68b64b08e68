import { CommanderError } from 'commander'
import { buildProgram } from '#controller/cli/program.ts'

const OUTPUTS = [process.stdout, process.stderr]

void main()

async function main(): Promise<void> {
  // A reader that goes away, as `| head` does, must not end a run halfway through a repair.
  for (const stream of OUTPUTS) stream.on('error', () => {})

  try {
    await buildProgram()
      .hook('preAction', async () => void (await import('./register.ts')))
      .parseAsync()
  } catch (error) {
    if (!(error instanceof CommanderError && error.exitCode === 0)) {
      const { reportFatal } = await import('#controller/cli/fatal.ts')
      process.exitCode = reportFatal(error, process.argv.includes('--json'))
    }
  }

  // A connection that is slow to close must not keep the command from ending.
  await Promise.all(OUTPUTS.map((stream) => new Promise((resolve) => stream.write('', resolve))))
  process.exit()
}
