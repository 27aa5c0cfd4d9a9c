import { existsSync, realpathSync } from "node:fs";
import * as path from "node:path";

export function programName(platform: string): string {
  return platform === "win32" ? "promptls.exe" : "promptls";
}

/** The promptls that pip or npm installed in a project's folder. */
export function installedProgram(folder: string, platform: string, arch: string): string | undefined {
  const name = programName(platform);
  const candidates = [path.join(folder, ".venv", platform === "win32" ? "Scripts" : "bin", name)];

  // The launcher in `.bin` needs Node on PATH and, on Windows, a shell, so the program behind it is run instead.
  const launcherPackage = path.join(folder, "node_modules", "promptls");
  if (existsSync(launcherPackage)) {
    // pnpm links the package from a store, where its dependencies lie beside it.
    const packages = path.dirname(realpathSync(launcherPackage));
    candidates.push(path.join(packages, `promptls-${platform}-${arch}`, name));
  }
  return candidates.find((candidate) => existsSync(candidate));
}
