// What the book's pages have besides explorers.

import { startExercises } from "./exercises.js";
import { showProgress, Store } from "./progress.js";
import { startSearch } from "./search.js";

/**
 * @param {URL} folder the book's _static
 * @param {Record<string, string[]>} lessons each lesson's exercises
 */
export function start(folder, lessons) {
  const store = new Store(new URL("..", folder));
  startExercises(new URL("../live/", folder), store);
  showProgress(lessons, store);
  startSearch();
}
