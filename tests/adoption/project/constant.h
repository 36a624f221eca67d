#define CONSTANT 7
