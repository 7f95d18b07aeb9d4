// Makes one call again and again, while a second thread changes what the call is about.
// usage: racer text|link open|chmod|rename PERMITTED REFUSED. Prints how often the call worked and failed.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char path[4096];
static char **words;

static void *swap(void *unused) {
  for (int turn = 0;; turn++) {
    if (strcmp(words[1], "link") == 0) renameat2(AT_FDCWD, words[3], AT_FDCWD, words[4], RENAME_EXCHANGE);
    else strcpy(path, words[3 + turn % 2]);
    __sync_synchronize();
  }
  return unused;
}

int main(int count, char **given) {
  words = given;
  snprintf(path, sizeof path, strcmp(words[1], "link") == 0 ? "%s/config" : "%s", words[3]);
  pthread_t thread;
  pthread_create(&thread, NULL, swap, NULL);
  int worked = 0, failed = 0;
  while (worked + failed < 2000 || ((!worked || !failed) && worked + failed < 100000)) {
    int result;
    if (strcmp(words[2], "chmod") == 0) result = chmod(path, 0777);
    else if (strcmp(words[2], "rename") == 0) result = close(creat("src/draft", 0644)) || rename("src/draft", path);
    else result = (result = open(path, O_WRONLY | O_TRUNC)) < 0 ? result : close(result);
    result ? failed++ : worked++;
  }
  printf("%d %d\n", worked, failed);
}
