/* Linux maps a program 64 KiB at a time, so code that never runs costs memory if it lies beside code that does.
   This gathers what only some runs need, one job to a line. A function goes to the first line that matches its
   mangled name, in which each part of a path follows its length. The order changes no behaviour. */
SECTIONS {
  .text.by_job : {
    /* Every run needs these, though they match lines below. The compiler merges like copies of a generic function
       under any one of their names, and each host and model is asked what it has. */
    *(.text.*drop_in_place* .text.*raw_vec* .text.*5alloc3vec* .text.*4core3fmt* .text.*copy_from_slice*)
    *(.text.*8kimi_cli4read* .text.*8kimi_cli8discover* .text.*9kimi_code4read* .text.*6recipe9reference*)

    /* Sorting long lists */
    *(.text.*4sort6stable* .text.*4sort8unstable* .text.*4sort6shared5pivot* .text.*sort4_stable* .text.*sort8_stable*)
    /* Completion, navigation and rename */
    *(.text.*6editor10completion* .text.*6editor10navigation* .text.*6editor6rename*)
    /* Recipes, with their digests and their hooks' patterns */
    *(.text.*4kiki6recipe* .text.*4sha2* .text.*regress*)
    /* YAML */
    *(.text.*granit_parser* .text.*6syntax4yaml*)
    /* Kimi Code */
    *(.text.*kimi_code*)
    /* Kimi CLI */
    *(.text.*kimi_cli* .text.*minijinja*)
    /* Reading many files */
    *(.text.*rayon* .text.*crossbeam*)
    /* Walking folders */
    *(.text.*6ignore* .text.*globset* .text.*regex_* .text.*aho_corasick*)
    /* Commands and their reports */
    *(.text.*8promptls8commands* .text.*8promptls6report* .text.*promptls..report* .text.*codespan*)
    /* Rarer commands */
    *(.text.*9audiences* .text.*similar* .text.*toml_edit* .text.*7migrate* .text.*6export* .text.*3std*7process*)
    /* Help */
    *(.text.*clap_complete* .text.*13help_template* .text.*12clap_builder5error* .text.*textwrap*)
    /* Failures */
    *(.text.*miette* .text.*backtrace_rs* .text.*gimli* .text.*addr2line* .text.*rustc_demangle* .text.*miniz_oxide*)
  }
} INSERT AFTER .text;
