// What a browser game finds in `window.drizzle`. docs/guides/browser-games.md describes each part.

type Value = string | number | boolean | null | undefined;

export interface Drizzle<Options = Record<string, Value>> {
  options: Options;
  seed: number;
  seat: number;
  players: number;
  needsSound?: boolean;
  started: Promise<void>;
  ready(): void;
  score(score: number): void;
  metric(name: string, value: Value): void;
  record(name: string, fields?: Record<string, Value>): void;
  end(reason?: string): void;
}
