import { Option as Flag, Command as Parser } from 'commander';
import { printable } from '../../libs/base/index.ts';
import {
  CRAWL_OPTIONS,
  flagOf,
  givenOptions,
  MACHINE_OPTIONS,
  type Option,
  type OptionTable,
  parseOptions,
  VERSION,
} from '../../libs/config/index.ts';
import { useAwsVariables } from '../../libs/storage/index.ts';
import { type Command, EXIT_CODES } from './command.ts';
import { COMMANDS } from './definitions/index.ts';
import { loadEnvFile } from './environment.ts';

const COMMON_MACHINE_OPTIONS = ['data', 'redis', 'store', 'logLevel', 'logFormat'] as const;

function flagFor(key: string, option: Option): Flag {
  const notes = [
    option.repeatable && 'Repeatable.',
    option.value && option.default !== undefined && `Default: ${option.default}.`,
  ];
  const flag = new Flag(
    `${flagOf(key)}${option.value ? ` <${option.value}>` : ''}`,
    [option.help, ...notes].filter(Boolean).join(' '),
  );
  // --no-index is an option of its own, not the negation of an --index.
  flag.negate = false;
  return option.repeatable ? flag.argParser((value: string, earlier: string[] = []) => [...earlier, value]) : flag;
}

function addFlags(parser: Parser, heading: string, table: OptionTable): void {
  for (const [key, option] of Object.entries(table)) parser.addOption(flagFor(key, option).helpGroup(heading));
}

async function run(command: Command, parser: Parser): Promise<number | undefined> {
  const warnings = await loadEnvFile();
  useAwsVariables(process.env);
  const flags = parser.opts();
  const machine = parseOptions(MACHINE_OPTIONS, givenOptions(MACHINE_OPTIONS, flags, process.env));
  const options = parseOptions(command.options ?? {}, flags);
  const context = { args: parser.args, flags, options, machine };
  if (command.isQuiet && warnings.length === 0) return (await command.load())(context);
  const log = (await import('./log.ts')).createLog(machine);
  for (const warning of warnings) log.warn(warning);
  return (await command.load())({ ...context, log });
}

/** Runs the command that `argv` names, and gives its exit code. */
export async function runProgram(argv: readonly string[]): Promise<number> {
  let code: number = EXIT_CODES.done;
  const program = new Parser('weft')
    .description('A web crawler that runs as one command, or as a cluster on a shared Redis.')
    .version(VERSION)
    .addHelpText(
      'after',
      '\nExamples:\n  weft crawl https://site.example/\n  weft export > pages.jsonl\n  weft crawl --help',
    )
    .exitOverride()
    .configureOutput({
      outputError: (text, write) => write(`weft: ${printable(text.replace(/^error: /, '')).trim()} (see --help)\n`),
    });
  // Setting up all commands' flags takes longer than most commands do, and only the list of them needs it.
  const named = COMMANDS.find(({ usage }) => usage.split(' ')[0] === argv[2]);
  for (const command of named ? [named] : COMMANDS) {
    const parser = program.command(command.usage).description(command.summary).helpGroup(command.group);
    const { seeds, ...crawlFlags } = CRAWL_OPTIONS;
    const machineKeys = [...(command.machine ?? []), ...COMMON_MACHINE_OPTIONS];
    addFlags(parser, 'Options:', command.options ?? {});
    if (command.takesCrawlOptions)
      addFlags(parser, 'Crawl options (also WEFT_* variables, or keys of the crawl file):', crawlFlags);
    addFlags(
      parser,
      'Machine options (also WEFT_* variables):',
      Object.fromEntries(machineKeys.map((key) => [key, MACHINE_OPTIONS[key]])),
    );
    parser.addHelpText('after', `\nExamples:\n${command.examples.map((line) => `  ${line}`).join('\n')}`);
    parser.action(async () => {
      code = (await run(command, parser)) ?? EXIT_CODES.done;
    });
  }
  await program.parseAsync(argv);
  return code;
}
