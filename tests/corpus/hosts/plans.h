/* The plans of plans.c. Callers see the members of only one. */
struct closed;
struct fetched;
struct punned;
struct aliased;
struct switched;
struct flagged;

struct visible {
    int n;
    float *work;
};

float closed_run(struct closed *plan, float *z);
float fetched_run(struct fetched *plan, float *z);
float punned_run(struct punned *plan, float *z);
float aliased_run(struct aliased *plan, float *z);
float switched_run(struct switched *plan, float *z);
float flagged_run(struct flagged *plan, float *z, int copies);
float visible_run(struct visible *plan, float *z);
float vouched_run(struct visible *plan, float *z);
